// Package memo computes each value once, however many goroutines ask for it.
package memo

import "sync"

// Map remembers values by key. The zero Map is ready to use.
type Map[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*entry[V]
}

type entry[V any] struct {
	ready sync.WaitGroup
	value V
}

// Get returns the key's value, computing it if no one has yet.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	return m.GetAll([]K{key}, func([]K) []V { return []V{compute()} })[key]
}

// GetAll returns the keys' values. Those that no one has computed yet go to one call of compute,
// which returns their values in order.
func (m *Map[K, V]) GetAll(keys []K, compute func(missing []K) []V) map[K]V {
	var missing []K
	entries := make(map[K]*entry[V], len(keys))
	m.mu.Lock()
	if m.entries == nil {
		m.entries = map[K]*entry[V]{}
	}
	for _, key := range keys {
		if m.entries[key] == nil {
			m.entries[key] = &entry[V]{}
			m.entries[key].ready.Add(1)
			missing = append(missing, key)
		}
		entries[key] = m.entries[key]
	}
	m.mu.Unlock()

	if len(missing) > 0 {
		for i, value := range compute(missing) {
			entries[missing[i]].value = value
			entries[missing[i]].ready.Done()
		}
	}
	values := make(map[K]V, len(entries))
	for key, e := range entries {
		e.ready.Wait()
		values[key] = e.value
	}
	return values
}

// Forget frees a value that will not be asked for again.
func (m *Map[K, V]) Forget(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.entries, key)
}
