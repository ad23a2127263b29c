#include <jansson.h>

int main(void)
{
    json_t *list = json_loads("[1, 2]", 0, NULL);
    size_t count = json_array_size(list);
    json_decref(list);
    return count == 2 ? 0 : 1;
}
