/* The tool that gives the user a file from a remote workspace. */

#include "agent/tool_api/tool.h"
#include "agent/workspace/workspaces.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/random.h"

/* The file never goes into the project, and is never executable, since a remote workspace is not
 * trusted. */
static bool download(struct tool_use *use, struct error *error)
{
    const struct host *host = use->context->host;
    struct workspace *workspace = workspace_of(use->context);
    AUTO(buffer) content = {0};
    AUTO_FREE char *folder = random_hex(4);
    AUTO_FREE char *path =
        xformat("%s/downloads/%s/%s", host->state, folder, path_name(use->place.path));
    if (!workspace->read(workspace, &use->place, 256 * MIB, &content, error) ||
        !file_create_real(path, 0600, &content, error))
        return false;
    use->result.summary = xformat("saved as %s", path);
    buffer_format(&use->result.text, "Saved %zu bytes on the user's machine, as %s.",
                  content.length, path);
    return true;
}

static bool is_offered(const struct context *context)
{
    return context->role != ROLE_REVIEW;
}

static const char *refusal(const struct context *context)
{
    if (!workspace_of(context)->is_remote)
        return "the files are on the user's machine already";
    if (sandbox_policy(context->sandbox)->mode == SANDBOX_READ_ONLY)
        return "the sandbox is read-only, so nothing returns from the pod";
    return NULL;
}

const struct tool download_tool = {
    .name = "download_file",
    .rule_name = "DownloadFile",
    .action = ACTION_READ,
    .description = "Only when the sandbox is a pod: give the user a file that would not come back "
                   "with the project, such as one in /outputs.",
    .parameters =
        (const struct parameter[]){
            {"path", JSON_STRING, true, .description = "The file."},
            {0},
        },
    .work = download,
    .is_offered = is_offered,
    .refusal = refusal,
};
