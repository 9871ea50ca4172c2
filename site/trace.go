package site

import (
	"encoding/json"

	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// addRegistries tells the browser's tracer the public registries' hosts, which only Go's constants hold.
func (s *sources) addRegistries() error {
	data, err := json.Marshal(launch.Registries())
	s.static["assets/trace-registries.js"] = []byte("export default " + string(data) + ";\n")
	return err
}
