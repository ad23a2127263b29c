#include "tests/support/web.h"

#include <stdlib.h>

/* It is also a proxy that answers every request itself, to stand for the user's own. */
static const char server[] =
    "import http.server, sys\n"
    "class Handler(http.server.SimpleHTTPRequestHandler):\n"
    "    def log_request(self, *_):\n"
    "        print(self.requestline, self.headers, file=open(sys.argv[1], 'a'), flush=True)\n"
    "    def translate_path(self, path):\n"
    "        return super().translate_path(path if path[0] == '/' else '/' + path.split('/', "
    "3)[3])\n"
    "    def do_POST(self):\n"
    "        body = self.rfile.read(int(self.headers['Content-Length']))\n"
    "        self.send_response(200); self.end_headers(); self.wfile.write(b'got %d' % len(body))\n"
    "    def do_CONNECT(self):\n"
    "        self.send_response(200); self.end_headers(); self.handle_one_request()\n"
    "    def copyfile(self, source, _):\n"
    "        self.connection.sendfile(source) if hasattr(source, 'raw') else "
    "super().copyfile(source, _)\n"
    "server = http.server.ThreadingHTTPServer(('127.0.0.1', 0), Handler)\n"
    "print(server.server_port, 'listens', flush=True)\n"
    "server.serve_forever()\n";

int web_serve(const char *directory)
{
    struct process *process =
        start(ARGS("/bin/sh", "-c", "cd \"$0\" && exec python3 -c \"$1\" \"$2\" 2>/dev/null",
                   at(directory), server, fmt("%s/web.log", scene.root)));
    return (int)strtol(expect(process, "listens"), NULL, 10);
}

const char *web_log(void)
{
    return get(fmt("%s/web.log", scene.root));
}

void web_make_certificate(void)
{
    on_host("cd; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key "
            "-out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1 2>&1");
}
