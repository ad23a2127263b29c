/* Real images of 3 x 2 pixels, in base64. */
#ifndef TESTS_SUPPORT_PICTURES_H
#define TESTS_SUPPORT_PICTURES_H

#define SMALL_PNG                                                                                  \
    "iVBORw0KGgoAAAANSUhEUgAAAAMAAAACCAIAAAASFvFNAAAAEElEQVR4nGPkZIACJhiDAQAA5wAN0YMF"             \
    "OQAAAABJRU5ErkJggg=="
#define SMALL_JPEG                                                                                 \
    "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAP//////////////////////////////////////////////////////////" \
    "////////////////////////////wgALCAACAAMBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAAAv/aAAgBAQAAAAE//"    \
    "8QAFBABAAAAAAAAAAAAAAAAAAAAAP/aAAgBAQABBQJ//8QAFBABAAAAAAAAAAAAAAAAAAAAAP/aAAgBAQAGPwJ//"     \
    "8QAFBABAAAAAAAAAAAAAAAAAAAAAP/aAAgBAQABPyF//9oACAEBAAAAEH//xAAUEAEAAAAAAAAAAAAAAAAAAAAA/"     \
    "9oACAEBAAE/EH//2Q=="
#define SMALL_GIF "R0lGODdhAwACAIEAAAkAAAAAAAAAAAAAACwAAAAAAwACAAAIBgABCBwYEAA7"
#define LOSSY_WEBP "UklGRioAAABXRUJQVlA4IB4AAABQAQCdASoDAAIAAUAmJZwABAAAAP79ITntk7xAAAA="
#define LOSSLESS_WEBP "UklGRhwAAABXRUJQVlA4TA8AAAAvAkAAAAcQTYj+ByKi/wEA"
#define EXTENDED_WEBP                                                                              \
    "UklGRkYAAABXRUJQVlA4WAoAAAAQAAAAAgAAAQAAQUxQSAcAAAAACQkJCQkJAFZQOCAYAAAAMAEAnQEq"             \
    "AwACAAFAJiWkAANwAP78yrAA"

#endif
