// A port-forward is served by the library that container runtimes use for it.
package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"k8s.io/cri-streaming/pkg/streaming/portforward"
)

func (p *pod) PortForward(_ context.Context, _, _ string, port int32, stream io.ReadWriteCloser) error {
	connection, err := p.dial(fmt.Sprint(port))
	if err != nil {
		return err
	}
	defer connection.Close()
	go func() {
		io.Copy(connection, stream)
		connection.Close()
		io.Copy(io.Discard, stream)
	}()
	io.Copy(stream, connection)
	return nil
}

func (n *node) forward(writer http.ResponseWriter, request *http.Request) {
	found, ok := n.pods.Load(request.PathValue("namespace") + "/" + request.PathValue("name"))
	options, err := portforward.NewV4Options(request)
	if !ok || err != nil {
		http.NotFound(writer, request)
		return
	}
	portforward.ServePortForward(writer, request, found.(*pod), "", "", options, time.Hour,
		time.Minute, portforward.SupportedProtocols)
}
