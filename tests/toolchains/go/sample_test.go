package sample

import (
	"testing"

	"github.com/google/uuid"
)

func TestVersion(t *testing.T) {
	if uuid.New().Version() != 4 {
		t.Fail()
	}
}
