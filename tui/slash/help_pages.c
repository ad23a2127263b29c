#include "tui/slash/help_pages.h"

#include "base/text.h"

static const char safety[] = "Safety";
static const char changes[] = "Changes";
static const char model[] = "Model and tools";
static const char conversation[] = "Conversation";

const struct help_page help_pages[] = {
    {"/sandbox", safety,
     "/sandbox                           what commands can write, read and reach\n"
     "/sandbox on|off|read-only          set the mode, and save that\n"
     "/sandbox network [on|off]          show or set the network, and save that\n"
     "/sandbox backend [NAME]            compare the backends, or choose one\n"
     "/sandbox explain                   every guarantee, path and variable\n"
     "/sandbox explain THING             the verdict on a path, host or variable\n"
     "/sandbox log [COUNT]               the latest commands, grants and refusals\n"
     "\n"
     "/sandbox allow read|write PATH     grant a file or a folder\n"
     "/sandbox allow env NAME            pass a variable to commands\n"
     "/sandbox allow socket|device PATH  grant a socket, or a device such as gpu\n"
     "/sandbox allow remote NAME|URL     let dgc fetch and push there for commands\n"
     "/sandbox allow signing|commits     sign with your key; commit in a worktree\n"
     "/sandbox allow localhost           on macOS: this machine's servers\n"
     "/sandbox network allow HOST        let commands reach a host, or HOST:PORT\n"
     "/sandbox port allow|publish N      reach a port of this machine, or serve one\n"
     "/sandbox revoke [THING|all]        list the grants, or take them back\n"
     "/sandbox hide|unhide PATTERN...    hide project files, or show them again\n"
     "\n"
     "/sandbox approve [ID]              list changed programs, or let one start\n"
     "/sandbox restore [PATH]            put back what dgc set aside\n"
     "/sandbox forget [PATH]             list once writable folders, or drop one\n"
     "\n"
     "A grant or a hidden path lasts for this launch, unless the word save follows.\n"},
    {"/mode", safety,
     "/mode              show the mode\n"
     "/mode default      ask before edits and commands\n"
     "/mode acceptEdits  edit the project freely; ask before commands\n"
     "/mode confined     edit the project and run sandboxed commands freely\n"
     "/mode plan         read only, and propose a plan\n"
     "/mode auto         ask only where a rule or the sandbox says so\n"
     "/mode MODE save    keep the mode for later launches too\n"
     "\n"
     "On the full screen, Shift-Tab cycles through all but auto.\n"},
    {"/permissions", safety,
     "/permissions              list the rules\n"
     "/permissions allow RULE   let such calls run without a question\n"
     "/permissions ask RULE     always ask about them\n"
     "/permissions deny RULE    never run them\n"
     "/permissions remove RULE  delete the rule\n"
     "\n"
     "A rule names a tool, and may add a pattern: Bash(make test). Each change is\n"
     "saved.\n"},
    {"/trust", safety,
     "/trust      show the rules, hooks, settings and servers that wait\n"
     "/trust yes  accept them\n"
     "\n"
     "A project's own set-up can run code, so it waits until you have accepted it.\n"},
    {"/git", safety,
     "/git                   list what only commands have\n"
     "/git show [NAME...]    print it whole\n"
     "/git accept [NAME...]  move it to your own git config and hooks\n"
     "/git drop [NAME...]    forget it\n"
     "\n"
     "Commands change a private copy of git's config and hooks. NAME is a key or a\n"
     "file.\n"},
    {"/diff", changes,
     "/diff  show what the last turn changed\n"
     "\n"
     "That includes what its commands changed. /undo takes it back.\n"},
    {"/undo", changes,
     "/undo        take back what the last turn changed, and tell the model\n"
     "/undo keep   the same, but leave files that were edited since\n"
     "/undo force  the same, but overwrite them\n"
     "\n"
     "What it replaces is saved, and /redo puts that back.\n"},
    {"/redo", changes,
     "/redo                  put back what the last /undo replaced\n"
     "/redo list             show all that is saved\n"
     "/redo ID               put back one of those\n"
     "/redo [ID] keep|force  leave or overwrite files that were edited since\n"},
    {"/review", changes,
     "/review [FOCUS]               review the uncommitted work\n"
     "/review --staged [FOCUS]      review what is staged\n"
     "/review --base REF [FOCUS]    review the work since the branch left REF\n"
     "/review --commit REF [FOCUS]  review one commit\n"
     "\n"
     "The model works in a read-only sandbox. FOCUS is any words on what to look\n"
     "for.\n"},
    {"/tasks", changes,
     "/tasks                   list the work that sub-agents left\n"
     "/tasks diff ID           show what a task changed\n"
     "/tasks apply ID          merge it into the project\n"
     "/tasks apply ID markers  the same, with conflict markers in text files\n"
     "/tasks drop ID           delete it and its work\n"},
    {"/jobs", changes,
     "/jobs           list background commands, and what commands left running\n"
     "/jobs show N    show a job's output\n"
     "/jobs stop N    end a job\n"
     "/jobs stop all  end every job\n"},
    {"/connect", model,
     "/connect         choose an endpoint, and then a model\n"
     "/connect PRESET  start from that endpoint\n"
     "\n"
     "The presets are ollama, llama.cpp, lm-studio, vllm, openai, anthropic,\n"
     "openrouter and other. Your choice is saved.\n"},
    {"/model", model,
     "/model           show the model; on a terminal, pick one of the endpoint's\n"
     "/model NAME      use that model, and save that\n"
     "/model NAME API  also say how to talk to it\n"
     "\n"
     "API is auto, chat_completions, responses, anthropic or ollama.\n"},
    {"/effort", model,
     "/effort        show how hard the model thinks\n"
     "/effort LEVEL  set and save that\n"
     "\n"
     "LEVEL is default, off, low, medium, high or xhigh. /think is the same command.\n"},
    {"/engine", model,
     "/engine                      show who takes the turns\n"
     "/engine dgc                  dgc does, with its own tools\n"
     "/engine claude|codex|gemini  that vendor's CLI does\n"
     "\n"
     "Your choice is saved. dgc's sandbox does not hold a vendor's CLI.\n"},
    {"/mcp", model,
     "/mcp               start the MCP servers, and list them\n"
     "/mcp restart NAME  start one anew\n"
     "\n"
     "A server runs unconfined, unless its settings have \"sandbox\": true.\n"},
    {"/skills", model,
     "/skills                   list the skills and commands, with their files\n"
     "/skills NAME [ARGUMENTS]  run one, even if a built-in command has its name\n"
     "\n"
     "A skill is .agents/skills/NAME/SKILL.md, and a command .dgc/commands/NAME.md,\n"
     "in the project or the home. /NAME runs it too.\n"},
    {"/init", model,
     "/init         have the model draft an AGENTS.md, or improve the one there\n"
     "/init WISHES  the same, with your words on what it should say\n"
     "\n"
     "The model reads that file in every conversation in this project.\n"},
    {"/status", conversation,
     "/status      show the model, context, tokens, cost and what is loaded\n"
     "/status all  the same, with every list in full\n"},
    {"/compact", conversation,
     "/compact        replace the conversation by a summary, to free the context\n"
     "/compact FOCUS  the same, and say what the summary must keep\n"},
    {"/clear", conversation,
     "/clear  start a new conversation\n"
     "\n"
     "The old one stays saved, and /resume goes on with it.\n"},
    {"/resume", conversation,
     "/resume     pick an earlier conversation of this project\n"
     "/resume ID  go on with that one\n"
     "\n"
     "Only the messages come back. The sandbox and the mode stay as they are.\n"},
    {"/help", conversation,
     "/help       list the commands and keys\n"
     "/help NAME  explain a command or a skill\n"
     "/help keys  list the keys\n"},
    {"/exit", conversation,
     "/exit  end every job and leave\n"
     "\n"
     "/quit is the same command. dgc -c continues the conversation later.\n"},
    {NULL, NULL, NULL},
};

const struct help_page *help_page_find(const char *name)
{
    for (const struct help_page *page = help_pages; page->name; page++) {
        if (text_equal(page->name, name))
            return page;
    }
    return NULL;
}
