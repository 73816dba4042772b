package simulator

import (
	"container/heap"
	"time"
)

// clock is an event queue. advance runs the due events in order, with now set to each one's dueTime.
type clock struct {
	now            time.Time
	events         eventQueue
	scheduledCount int
	fastForwarding bool
}

type event struct {
	dueTime   time.Time
	sequence  int
	transient bool // it ends a transient state, so fastForward runs it immediately
	callback  func()
}

func (e *event) cancel() {
	if e != nil {
		e.callback = nil
	}
}

func (c *clock) schedule(delay time.Duration, callback func()) *event {
	c.scheduledCount++
	e := &event{dueTime: c.now.Add(delay), sequence: c.scheduledCount, callback: callback}
	heap.Push(&c.events, e)
	return e
}

func (c *clock) scheduleTransient(delay time.Duration, callback func()) *event {
	if c.fastForwarding {
		delay = 0
	}
	e := c.schedule(delay, callback)
	e.transient = true
	return e
}

func (c *clock) advance() {
	now := time.Now()
	for len(c.events) > 0 && !c.events[0].dueTime.After(now) {
		next := c.events[0]
		heap.Pop(&c.events)
		if next.callback != nil {
			c.now = next.dueTime
			next.callback()
		}
	}
	c.now = now
}

func (c *clock) fastForward() {
	for _, e := range c.events {
		if e.transient {
			e.dueTime = c.now
		}
	}
	heap.Init(&c.events)
	c.fastForwarding = true
	c.advance()
	c.fastForwarding = false
}

type eventQueue []*event

func (q eventQueue) Len() int      { return len(q) }
func (q eventQueue) Swap(a, b int) { q[a], q[b] = q[b], q[a] }

func (q eventQueue) Less(a, b int) bool {
	if q[a].dueTime.Equal(q[b].dueTime) {
		return q[a].sequence < q[b].sequence
	}
	return q[a].dueTime.Before(q[b].dueTime)
}

func (q *eventQueue) Push(item any) {
	if e, ok := item.(*event); ok {
		*q = append(*q, e)
	}
}

func (q *eventQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

func formatTimestamp(t time.Time) string {
	return t.UTC().Format("2006-01-02T15:04:05.000000Z")
}
