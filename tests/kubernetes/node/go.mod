module bench-node

go 1.26.0

require (
	github.com/moby/spdystream v0.5.1
	golang.org/x/sys v0.47.0
)
