// A pod is a network namespace, and each of its containers a bubblewrap. Every image is the host's
// system; an init container's also has sandboxd.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

type container struct {
	Command      []string
	Env          []struct{ Name, Value string }
	VolumeMounts []struct {
		Name, MountPath string
		ReadOnly        bool
	}
	ReadinessProbe struct{ Exec struct{ Command []string } }
}

type podObject struct {
	Metadata struct{ Name, Namespace, UID, DeletionTimestamp string }
	Spec     struct {
		SecurityContext            struct{ RunAsUser, RunAsGroup int }
		InitContainers, Containers []container
	}
}

func (p podObject) path() string {
	return "namespaces/" + p.Metadata.Namespace + "/pods/" + p.Metadata.Name
}

type pod struct {
	podObject
	life context.Context
	stop func()
	// These run on the pod's thread, and so in its network.
	errands chan func()
}

func (p *pod) directory() string {
	return filepath.Join("pods", p.Metadata.UID)
}

func (p *pod) command(c container, argv []string, mounts ...string) *exec.Cmd {
	user := p.Spec.SecurityContext
	flags := []string{"--unshare-user", "--unshare-pid", "--die-with-parent", "--cap-drop", "ALL",
		"--uid", fmt.Sprint(user.RunAsUser), "--gid", fmt.Sprint(user.RunAsGroup),
		"--proc", "/proc", "--dev", "/dev", "--clearenv", "--setenv", "PATH", "/usr/bin:/bin"}
	for _, path := range []string{"/usr", "/etc", "/bin", "/lib", "/lib64"} {
		flags = append(flags, "--ro-bind-try", path, path)
	}
	for _, mount := range c.VolumeMounts {
		source := filepath.Join(p.directory(), mount.Name)
		os.MkdirAll(source, 0o755)
		flag := map[bool]string{false: "--bind", true: "--ro-bind"}[mount.ReadOnly]
		flags = append(flags, flag, source, mount.MountPath)
	}
	for _, variable := range c.Env {
		flags = append(flags, "--setenv", variable.Name, variable.Value)
	}
	flags = append(append(flags, mounts...), "--remount-ro", "/", "--")
	return exec.CommandContext(p.life, "bwrap", append(flags, argv...)...)
}

func enterNewNetwork() error {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, _ := unix.NewIfreq("lo")
	loopback.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}

func (p *pod) run(n *node) error {
	if err := enterNewNetwork(); err != nil {
		return err
	}
	for _, c := range p.Spec.InitContainers {
		output, err := p.command(c, c.Command, "--tmpfs", "/usr/local",
			"--ro-bind", n.sandboxd, "/usr/local/bin/sandboxd").CombinedOutput()
		if err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
	}
	c := p.Spec.Containers[0]
	daemon := p.command(c, c.Command)
	daemon.Stderr = os.Stderr
	if err := daemon.Start(); err != nil {
		return err
	}
	defer daemon.Wait()
	for p.life.Err() == nil && p.command(c, c.ReadinessProbe.Exec.Command).Run() != nil {
		time.Sleep(100 * time.Millisecond)
	}
	go n.tell("PATCH", p.path()+"/status", object{"status": object{
		"phase": "Running", "podIP": "10.0.0.1", "podIPs": []object{{"ip": "10.0.0.1"}},
		"conditions": []object{{"type": "Ready", "status": "True"}}}})
	for {
		select {
		case errand := <-p.errands:
			errand()
		case <-p.life.Done():
			return nil
		}
	}
}

func startPod(n *node, spec podObject) *pod {
	p := &pod{podObject: spec, errands: make(chan func())}
	p.life, p.stop = context.WithCancel(context.Background())
	go func() {
		// Never unlocked, so the thread ends with the pod.
		runtime.LockOSThread()
		if err := p.run(n); err != nil {
			log.Print(p.path(), ": ", err)
		}
		os.RemoveAll(p.directory())
	}()
	return p
}

func (p *pod) dial(port string) (connection net.Conn, err error) {
	done := make(chan struct{})
	select {
	case p.errands <- func() { connection, err = net.Dial("tcp4", "127.0.0.1:"+port); close(done) }:
		<-done
		return connection, err
	case <-p.life.Done():
		return nil, p.life.Err()
	}
}
