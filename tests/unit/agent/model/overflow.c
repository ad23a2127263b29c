/* Servers' words for a request that is too long, and the arithmetic that makes one fit. */
#include "agent/model/overflow.h"

#include "agent/history/tokens.h"
#include "tests/support/scene.h"

TEST(each_servers_words_are_known_with_their_number)
{
    static const struct {
        const char *words;
        size_t size;
        bool counts_reply;
    } cases[] = {
        {"{\"code\":\"context_length_exceeded\"}", 0, false},
        {"Your input exceeds the context window of this model.", 0, false},
        {"This endpoint's maximum context length is 131,072 tokens. However, you requested about "
         "140000 tokens (123616 of text input, 16384 in the output).",
         131072, true},
        {"prompt is too long: 213462 tokens > 200000 maximum", 200000, false},
        {"input length and `max_tokens` exceed context limit: 198000 + 8192 > 200000", 0, true},
        {"{\"type\":\"exceed_context_size_error\",\"n_prompt_tokens\":5000,\"n_ctx\":2048}", 2048,
         false},
        {"request (5000 tokens) exceeds the available context size (2048 tokens)", 2048, false},
        {"You passed 9000 input tokens and requested 500 output tokens. However, the model's "
         "context length is only 8192 tokens.",
         8192, true},
        {"Cannot truncate prompt with n_keep (9000) >= n_ctx (4096)", 4096, false},
        {"the model is loaded with context length of only 4096 tokens, which is not enough", 4096,
         false},
        {"the input length exceeds the context length", 0, false},
        {"the prompt is longer than the context length", 0, false},
        {"prompt too long; exceeded max context length by 1200 tokens", 0, false},
        {"The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
         1048575, false},
        {"This model's maximum prompt length is 131072 but the request contains 537812", 131072,
         false},
        {"{\"metadata\":{\"raw\":\"{\\\"n_ctx\\\":8192,\\\"type\\\":\\\"exceed_context_size_"
         "error\"}}",
         8192, false},
        {"maximum context length is 99999999999999999999999 tokens", 0, false},
        {"maximum context length is 3 tokens", 0, false},
        {"Context size has been exceeded.", 0, false},
        {"Request too large: context length exceeded", 0, false},
        {"`inputs` tokens + `max_new_tokens` must be <= 8192", 0, true},
        {"prompt token count of 15000 exceeds the limit of 14000", 0, false},
        {"Input tokens exceed the configured limit of 272000 tokens.", 272000, false},
        {"Input length 9000 exceeds the maximum allowed input length of 8192 tokens", 8192, false},
        {"The prompt (9000) is longer than the maximum model length of 8192", 8192, false},
        {"Your request exceeded model token limit: 8192", 8192, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct overflow overflow = overflow_read(400, cases[i].words);
        assert_true(overflow.happened);
        assert_int_equal(overflow.size, cases[i].size);
        assert_int_equal(overflow.counts_reply, cases[i].counts_reply);
        assert_false(overflow_read(429, cases[i].words).happened);
    }
    assert_true(overflow_read(413, "").happened);
    assert_false(overflow_read(400, "the tool's name is too long").happened);
    assert_false(overflow_read(500, "context deadline exceeded").happened);
    assert_false(overflow_read(500, "would exceed your 30,000 input tokens per minute").happened);
    assert_false(overflow_read(402, "Prompt tokens limit exceeded: add more credits").happened);
}

TEST(dense_text_is_not_taken_for_prose)
{
    assert_int_equal(tokens_in_text(""), 0);
    assert_int_equal(tokens_in_text("Some words of plain prose"), 6);
    assert_int_equal(tokens_in_text("1234567890"), 10);
    assert_int_equal(tokens_in_text("9f86d081884c"), 12);
    assert_true(tokens_in_text("上下文窗口") >= 5);
}

TEST(an_excerpt_keeps_both_ends_within_its_tokens)
{
    AUTO(buffer) text = {0};
    buffer_format(&text, "FIRST %02000d", 0);
    for (int i = 0; i < 5000; i++)
        buffer_add_text(&text, " plain é");
    buffer_add_text(&text, " LAST");
    for (size_t tokens = 60; tokens < 8000; tokens *= 3) {
        AUTO_FREE char *part = tokens_excerpt(text.data, tokens);
        assert_in_range(tokens_in_text(part), tokens / 2, tokens);
        assert_has(part, "FIRST");
        assert_has(part, "LAST");
    }
    AUTO_FREE char *nothing = tokens_excerpt(text.data, 0);
    assert_has(nothing, "bytes left out");
    AUTO_FREE char *whole = tokens_excerpt("short", 0);
    assert_string_equal(whole, "short");
}

TEST(small_sizes_leave_their_share_to_large_ones)
{
    static const size_t sizes[] = {10, 5000, 90, 700};
    assert_int_equal(tokens_fair_share(sizes, 4, 1000), 450);
    assert_int_equal(tokens_fair_share(sizes, 4, 2000), 1200);
    assert_int_equal(tokens_fair_share(sizes, 4, 0), 0);
    assert_true(tokens_fair_share(sizes, 4, 5800) >= 5000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_servers_words_are_known_with_their_number),
        cmocka_unit_test(dense_text_is_not_taken_for_prose),
        cmocka_unit_test(an_excerpt_keeps_both_ends_within_its_tokens),
        cmocka_unit_test(small_sizes_leave_their_share_to_large_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
