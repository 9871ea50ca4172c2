package sim

// RegistryHabits are the ways in which the registry leaves out servers that it still has. Pages count from 1.
type RegistryHabits struct {
	// FailingPage is answered with 500 for the next Failures requests.
	FailingPage, Failures int
	// EmptyPage has no rows and no cursor.
	EmptyPage int
	// NoLatest names the servers whose rows have lost isLatest.
	NoLatest []string
	// LookUpStatus, when set, is a gateway's answer to every request for one server.
	LookUpStatus int
}

// SetRegistryHabits replaces the registry's habits.
func (s *Services) SetRegistryHabits(habits RegistryHabits) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.registry = habits
}

// registryHabits returns the habits for one request, which is for the given page or, with 0, for none.
func (s *Services) registryHabits(page int) (habits RegistryHabits, fails bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if fails = page == s.registry.FailingPage && s.registry.Failures > 0; fails {
		s.registry.Failures--
	}
	return s.registry, fails
}
