/* Images, from a file or a server to the model. */
#include "tests/support/cluster.h"
#include "tests/support/model.h"
#include "tests/support/pictures.h"

#define SENT_PNG "data:image/png;base64," SMALL_PNG
#define READ "read_file", "{'path': 'shot.jpg'}"
#define MAKE "echo " SMALL_PNG " | base64 -d > shot.jpg"

TEST(an_image_is_known_by_its_content_saved_and_left_out_of_a_summary)
{
    on_host(MAKE);
    model_calls(READ);
    for (int i = 0; i < 4; i++)
        model_says("ok");
    const char *output = in_shell("look\n");
    assert_has(output, "[PNG image, 3 x 2 pixels]");
    assert_lacks(output, "iVBOR");
    assert_has(model_request(1), SENT_PNG);
    assert_lacks(dgc("more\n/compact\nlast\n", ARGS("-c")).all, "iVBOR");
    assert_has(model_request(2), SENT_PNG);
    assert_has(model_request(3), "PNG image, 3 x 2 pixels");
    assert_lacks(model_request(3), "iVBOR");
    assert_lacks(model_request(4), "iVBOR");
}

TEST(a_damaged_image_is_an_error_and_a_text_that_starts_like_one_is_text)
{
    on_host(MAKE "; truncate -s 50 shot.jpg");
    assert_has(tool_gives(NO_ARGS, READ), "shot.jpg: this PNG image is damaged or cut short");
    assert_lacks(model_request(-1), "base64");
    put("shot.jpg", "GIF89a is the later version.\n");
    assert_has(tool_gives(NO_ARGS, READ), "1\tGIF89a is");
}

TEST(an_image_that_the_server_refuses_does_not_fail_later_requests)
{
    const char *refusal = js("{'error': {'message': 'Could not process image'}}");
    on_host(MAKE);
    model_calls(READ);
    for (int i = 0; i < 2; i++) {
        model_sends(400, refusal, false);
        model_says("went on");
        assert_has(dgc("", i ? ARGS("-c", "-p", "more") : ARGS("-p", "look")).out, "went on");
        assert_lacks(model_request(-1), "iVBOR");
    }
}

TEST(an_image_in_a_pod_reaches_the_model)
{
    cluster_open();
    configure("'sandbox_backend': 'kubernetes', 'kubernetes': {'warm_pool': 'dgc'}");
    model_runs("cd /tmp; " MAKE);
    tool_gives(AUTO_MODE, "read_file", "{'path': '/tmp/shot.jpg'}");
    assert_has(model_request(-1), SENT_PNG);
}

TEST(a_servers_images_are_checked_and_counted)
{
    put("server.py",
        "import json, sys\n"
        "png = dict(type='image', mimeType='image/jpeg', data='" SMALL_PNG "')\n"
        "gif = dict(type='resource', resource=dict(mimeType='image/gif', blob='" SMALL_GIF "'))\n"
        "for m in map(json.loads, sys.stdin):\n"
        "    count = m.get('params', {}).get('arguments', {}).get('count', 0)\n"
        "    r = dict(supportedVersions=['2026-07-28'], tools=[dict(name='shoot')],\n"
        "             content=[gif, dict(type='image', data='PHN2Zy8+')] + [png] * count)\n"
        "    print(json.dumps(dict(id=m.get('id'), result=r)), flush=True)\n");
    configure("'mode': 'auto', 'context_size': 1000000, 'mcp_servers': {'one': {'command': "
              "'python3', 'args': ['server.py']}}");
    model_calls("mcp__one__shoot", "{'count': 1}");
    model_calls("mcp__one__shoot", "{'count': 98}");
    model_says("ok");
    const char *output = in_shell("go\n");
    assert_has(model_request(1), SENT_PNG);
    assert_has(model_request(1), "data:image/gif;base64," SMALL_GIF);
    assert_has(model_request(1), "not shown, because it is not a PNG, JPEG, GIF or WebP image");
    assert_lacks(model_request(1), "PHN2Zy8+");
    assert_has(model_request(2), "An image is left out, because a conversation holds at most 100");
    assert_has(output, "/compact makes room");
    assert_lacks(output, "iVBOR");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(an_image_is_known_by_its_content_saved_and_left_out_of_a_summary),
        CONFINED(a_damaged_image_is_an_error_and_a_text_that_starts_like_one_is_text),
        CONFINED(an_image_that_the_server_refuses_does_not_fail_later_requests),
        CONFINED(an_image_in_a_pod_reaches_the_model),
        CONFINED(a_servers_images_are_checked_and_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
