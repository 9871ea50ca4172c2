package clients

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The keys of one server, in all clients' spellings.
var (
	urlKeys     = []string{"httpUrl", "serverUrl", "url", "uri"}
	commandKeys = []string{"command", "cmd"}
	startKeys   = slices.Concat(commandKeys, urlKeys)
	envKeys     = []string{"env", "envs", "environment"}
	headerKeys  = []string{"headers", "http_headers"}
)

// body returns the part of an entry that says how the server is reached, which some clients nest.
func body(entry node) node {
	if nested := entry.get("transport"); nested.is('{') && entry.first(startKeys...).absent() {
		return nested
	}
	return entry
}

func startsServer(n node) bool {
	start := body(n).first(startKeys...)
	return !start.absent() && (!start.is('{') || !start.get("path").absent())
}

func launches(entry node) ([]Server, error) {
	entry = body(entry)
	// Zed used to nest the path, the arguments and the environment under "command".
	local, program := entry, entry.first(commandKeys...)
	if program.is('{') {
		local, program = program, program.get("path")
	}
	env, headers := pairs(envKeys, local), pairs(headerKeys, entry, entry.get("requestOptions"))
	if token, ok := entry.get("bearer_token").text(); ok {
		headers["Authorization"] = "Bearer " + token
	}
	var found []Server
	for _, key := range urlKeys {
		value := entry.get(key)
		if !value.absent() && !value.is('"') {
			return nil, fmt.Errorf("%s must be a string", key)
		}
		address, _ := value.text()
		if address != "" && !slices.ContainsFunc(found, func(s Server) bool { return s.URL == address }) {
			found = append(found, Server{URL: address, Env: env, Headers: headers})
		}
	}
	command, ok := program.texts()
	if program.is('"') {
		name, _ := program.text()
		command, ok = []string{name}, true
	}
	if !ok {
		return nil, errors.New("command must be a string or an array of strings")
	}
	args, ok := local.get("args").texts()
	if !ok {
		return nil, errors.New("args must be an array of strings")
	}
	if len(command) == 0 || strings.TrimSpace(command[0]) == "" {
		return found, nil
	}
	return append(found, Server{Command: append(command, args...), Env: env, Headers: headers}), nil
}

// pairs gathers the names and values that some objects have under any of the keys.
func pairs(keys []string, objects ...node) map[string]string {
	all := map[string]string{}
	for _, object := range objects {
		for _, key := range keys {
			for _, pair := range object.get(key).members() {
				all[pair.key], _ = pair.text()
			}
		}
	}
	return all
}
