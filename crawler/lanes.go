package crawler

import "sync"

// lanes runs tasks with a limit for each key and one for all. A task whose key is at its limit waits
// without holding a worker, so that one slow or crowded host never holds up the rest.
type lanes struct {
	perKey  int
	workers chan struct{}
	group   sync.WaitGroup

	mu      sync.Mutex
	running map[string]int
	waiting map[string][]func()
}

func newLanes(workers, perKey int) *lanes {
	return &lanes{perKey: perKey, workers: make(chan struct{}, workers), running: map[string]int{}, waiting: map[string][]func(){}}
}

// run starts a task or queues it. It blocks only while every worker is busy.
func (l *lanes) run(key string, task func()) {
	l.mu.Lock()
	if l.running[key] >= l.perKey {
		l.waiting[key] = append(l.waiting[key], task)
		l.mu.Unlock()
		return
	}
	l.running[key]++
	l.mu.Unlock()

	l.workers <- struct{}{}
	l.group.Go(func() {
		for ; task != nil; task = l.next(key) {
			task()
		}
		<-l.workers
	})
}

func (l *lanes) next(key string) func() {
	l.mu.Lock()
	defer l.mu.Unlock()
	queue := l.waiting[key]
	if len(queue) == 0 {
		l.running[key]--
		return nil
	}
	task := queue[0]
	queue[0], l.waiting[key] = nil, queue[1:]
	return task
}

func (l *lanes) wait() { l.group.Wait() }
