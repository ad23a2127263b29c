// Stands in for the scheduler and the kubelet: bench-node API TOKEN SANDBOXD, in the bench's directory.
package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"sync"
	"time"
)

const kubeletPort = 10250

type object = map[string]any

type node struct {
	api, token, sandboxd string
	client               *http.Client
	// From "namespace/name" to *pod.
	pods sync.Map
}

func (n *node) request(method, path string, body, answer any) error {
	text, _ := json.Marshal(body)
	request, _ := http.NewRequest(method, n.api+"/api/v1/"+path, bytes.NewReader(text))
	request.Header.Set("Authorization", "Bearer "+n.token)
	if method == "PATCH" {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := n.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, _ = io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		return fmt.Errorf("%s %s: %s", method, path, text)
	}
	if answer == nil {
		return nil
	}
	return json.Unmarshal(text, answer)
}

func (n *node) tell(method, path string, body object) {
	if err := n.request(method, path, body, nil); err != nil {
		log.Print(err)
	}
}

func (n *node) register() {
	n.tell("POST", "nodes", object{
		"metadata": object{"name": "bench"},
		"status": object{
			"addresses":       []object{{"type": "InternalIP", "address": "127.0.0.1"}},
			"daemonEndpoints": object{"kubeletEndpoint": object{"Port": kubeletPort}},
		},
	})
}

func (n *node) reconcile(wanted []podObject) {
	alive := map[string]bool{}
	for _, spec := range wanted {
		alive[spec.Metadata.UID] = spec.Metadata.DeletionTimestamp == ""
	}
	n.pods.Range(func(key, value any) bool {
		if p := value.(*pod); !alive[p.Metadata.UID] {
			n.pods.Delete(key)
			p.stop()
		}
		return true
	})
	for _, spec := range wanted {
		key := spec.Metadata.Namespace + "/" + spec.Metadata.Name
		if !alive[spec.Metadata.UID] {
			n.tell("DELETE", spec.path(), object{
				"gracePeriodSeconds": 0, "preconditions": object{"uid": spec.Metadata.UID}})
		} else if _, running := n.pods.Load(key); !running {
			n.tell("POST", spec.path()+"/binding", object{
				"metadata": object{"name": spec.Metadata.Name}, "target": object{"name": "bench"}})
			n.pods.Store(key, startPod(n, spec))
		}
	}
}

func main() {
	certificate, err := os.ReadFile("certificate.pem")
	if err != nil {
		log.Fatal(err)
	}
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(certificate)
	n := &node{api: os.Args[1], token: os.Args[2], sandboxd: os.Args[3],
		client: &http.Client{Transport: &http.Transport{TLSClientConfig: trust}}}
	http.HandleFunc("/portForward/{namespace}/{name}", n.forward)
	go func() {
		address := fmt.Sprint("127.0.0.1:", kubeletPort)
		log.Fatal(http.ListenAndServeTLS(address, "certificate.pem", "key.pem", nil))
	}()
	n.register()
	for range time.Tick(200 * time.Millisecond) {
		var list struct{ Items []podObject }
		if err := n.request("GET", "pods", nil, &list); err != nil {
			log.Print(err)
		} else {
			n.reconcile(list.Items)
		}
	}
}
