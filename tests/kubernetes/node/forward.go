// The kubelet's end of a port-forward: for each connection, an error stream and then a data stream.
package main

import (
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/moby/spdystream"
)

func splice(p *pod, data, failures *spdystream.Stream) {
	defer failures.Close()
	defer data.Close()
	// One stream that is not read stalls the whole tunnel.
	connection, err := p.dial(data.Headers().Get("port"))
	if err != nil {
		go io.Copy(io.Discard, data)
		fmt.Fprint(failures, err)
		return
	}
	defer connection.Close()
	go func() {
		io.Copy(connection, data)
		connection.Close()
		io.Copy(io.Discard, data)
	}()
	io.Copy(data, connection)
}

func (n *node) forward(writer http.ResponseWriter, request *http.Request) {
	found, ok := n.pods.Load(request.PathValue("namespace") + "/" + request.PathValue("name"))
	if !ok {
		http.NotFound(writer, request)
		return
	}
	connection, _, err := http.NewResponseController(writer).Hijack()
	if err != nil {
		return
	}
	defer connection.Close()
	fmt.Fprint(connection, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\n",
		"Upgrade: SPDY/3.1\r\nX-Stream-Protocol-Version: portforward.k8s.io\r\n\r\n")
	tunnel, err := spdystream.NewConnection(connection, true)
	if err != nil {
		return
	}
	var errorStreams sync.Map
	tunnel.Serve(func(stream *spdystream.Stream) {
		id := stream.Headers().Get("requestID")
		if stream.Headers().Get("streamType") == "error" {
			errorStreams.Store(id, stream)
			stream.SendReply(http.Header{}, false)
		} else if failures, ok := errorStreams.LoadAndDelete(id); ok {
			stream.SendReply(http.Header{}, false)
			go splice(found.(*pod), stream, failures.(*spdystream.Stream))
		}
	})
}
