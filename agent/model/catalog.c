#include "agent/model/catalog.h"

#include "agent/model/client.h"
#include "base/file.h"
#include "base/text.h"

enum {
    TIMEOUT_S = 20
};

static bool on_received(void *data, long status, const char *bytes, size_t length)
{
    struct catalog *catalog = data;
    (void)status;
    buffer_add(&catalog->body, bytes, length);
    return catalog->body.length < 32 * MIB;
}

static void read_models(struct catalog *catalog)
{
    AUTO_JSON json_t *answer = json_loads(buffer_text(&catalog->body), 0, NULL);
    const json_t *models = json_is_array(answer) ? answer : json_object_get(answer, "data");
    for (size_t i = 0; i < json_array_size(models); i++) {
        const char *name = json_get_text(json_array_get(models, i), "id");
        if (!text_is_empty(name))
            strings_add(&catalog->models, name);
    }
    strings_sort(&catalog->models);
    if (!catalog->models.count)
        error_set(&catalog->error, "it lists no model");
}

static void on_finished(void *data, enum http_outcome outcome, long status, const char *cause)
{
    struct catalog *catalog = data;
    catalog->done = true;
    catalog->unreachable = outcome != HTTP_ANSWERED;
    catalog->refused = status == 401 || status == 403;
    if (catalog->unreachable)
        error_set(&catalog->error, "%s", cause);
    else if (status != 200)
        error_set(&catalog->error, "it answered with status %ld", status);
    else
        read_models(catalog);
}

void catalog_request(struct catalog *catalog, struct loop *loop, const char *base_url,
                     const char *key)
{
    AUTO_FREE char *url = client_url(base_url, "models");
    const struct http_request request = {url,         key,         NULL,   TIMEOUT_S,
                                         on_received, on_finished, catalog};
    catalog->http = http_new(loop);
    catalog->done = catalog->unreachable = !http_send(catalog->http, &request, &catalog->error);
}

void catalog_release(struct catalog *catalog)
{
    http_free(catalog->http);
    strings_release(&catalog->models);
    error_release(&catalog->error);
    buffer_release(&catalog->body);
    *catalog = (struct catalog){0};
}
