#include <stdarg.h>
#include <stddef.h>

size_t pack(unsigned char *buf, const char *format, ...)
{
    unsigned char *p = buf;
    va_list ap;
    va_start(ap, format);
    for (; *format; format++) {
        unsigned v = va_arg(ap, unsigned);
        switch (*format) {
        case 'b':
            *p++ = v;
            break;
        case 'h':
            *p++ = v >> 8;
            *p++ = v;
            break;
        case 'w':
            *p++ = v >> 24;
            *p++ = v >> 16;
            *p++ = v >> 8;
            *p++ = v;
            break;
        }
    }
    va_end(ap);
    return p - buf;
}
