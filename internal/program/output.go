package program

import (
	"bufio"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"terraform.local/terraform-provider-beam/internal/redact"
)

const (
	headLines = 3
	headBytes = 1 << 10
	tailLines = 40
	tailBytes = 8 << 10
)

// output reads a program's stdout and stderr, calls OnLine for each line, and stores the first and last lines.
type output struct {
	spec    Spec
	pipes   []*os.File
	readers sync.WaitGroup

	// deliveryMutex is separate from linesMutex, so that OnLine can call Tail.
	deliveryMutex         sync.Mutex
	linesMutex            sync.Mutex
	firstLines, lastLines []string
	// size is the length of all lines so far, each with a line ending.
	size int64
}

// newPipe returns the writing end of a pipe that is read until every writer closes it.
func (o *output) newPipe() (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o.pipes = append(o.pipes, reader)
	o.readers.Go(func() {
		lines := bufio.NewScanner(reader)
		lines.Buffer(make([]byte, 2*redact.ChunkSize), math.MaxInt) // SplitLines limits a token's length
		lines.Split(o.spec.Redactor.SplitLines)
		for lines.Scan() {
			o.processLine(lines.Text())
		}
	})
	return writer, nil
}

// finish reads the remaining output. After cleanupTimeout it closes the pipes, which a daemon outside the
// process group may hold open.
func (o *output) finish() {
	closePipes := sync.OnceFunc(func() {
		for _, pipe := range o.pipes {
			_ = pipe.Close()
		}
	})
	defer time.AfterFunc(cleanupTimeout, closePipes).Stop()
	o.readers.Wait()
	closePipes()
}

func (o *output) processLine(raw string) {
	line := strings.ToValidUTF8(strings.TrimRight(o.spec.Redactor.Redact(raw), "\r\n"), "\uFFFD")

	o.deliveryMutex.Lock()
	defer o.deliveryMutex.Unlock()
	o.storeLine(line)
	if o.spec.OnLine != nil {
		o.spec.OnLine(line)
	}
}

func (o *output) storeLine(line string) {
	o.linesMutex.Lock()
	defer o.linesMutex.Unlock()
	if o.size += int64(len(line)) + 1; len(o.firstLines) < headLines {
		o.firstLines = append(o.firstLines, line)
	}
	o.lastLines = append(o.lastLines, line)
	o.lastLines = o.lastLines[max(0, len(o.lastLines)-tailLines):]
}

// getExcerpt returns the last lines of output, and the first lines as far as they do not overlap those.
func (o *output) getExcerpt() (head, tail string) {
	o.linesMutex.Lock()
	defer o.linesMutex.Unlock()
	head, tail = strings.Join(o.firstLines, "\n"), strings.Join(o.lastLines, "\n")
	tail = tail[max(0, len(tail)-tailBytes):]
	before := max(0, o.size-int64(len(tail))-1)
	head = head[:min(int64(len(head)), headBytes, before)]
	return strings.ToValidUTF8(head, ""), strings.ToValidUTF8(tail, "")
}
