package launch

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	dockerOptions = newOptions(
		`-i --interactive -t --tty -d --detach --rm --init --privileged --read-only -P --publish-all -q --quiet
		--sig-proxy --oom-kill-disable --replace -D --debug`,
		`-e --env --env-file -v --volume --volumes-from --mount --tmpfs --name --network --net --network-alias -p --publish
		--expose -w --workdir -u --user --userns --group-add --entrypoint --platform --pull --add-host --dns -h --hostname
		-l --label --cap-add --cap-drop --security-opt --device --gpus -m --memory --memory-swap --cpus --pids-limit
		--shm-size --ulimit --ipc --pid --restart --runtime --log-driver --log-opt --log-level -a --attach --secret
		--stop-signal --stop-timeout --cidfile --sysctl --link -c --context -H --host --config`)
	imageReference = regexp.MustCompile(`^((?:[\w.-]+(?::\d+)?/)?\w[\w./-]*)(?::(\w[\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}))?$`)
	releaseTag     = regexp.MustCompile(`\d+\.\d+\.\d+`)
)

func docker(args []string) (Identity, bool) {
	if _, rest := dockerOptions.parse(args); len(rest) > 0 && rest[0] == "container" {
		args = rest[1:]
	}
	options, rest := dockerOptions.after(args, "run")
	if len(rest) == 0 {
		return Identity{}, false
	}
	id, ok := Image(rest[0])
	id.ExtraCode = len(options["--entrypoint"]) > 0
	return id, ok
}

// Image returns the identity of a container image. A digest or a full version number pins it.
func Image(reference string) (Identity, bool) {
	m := imageReference.FindStringSubmatch(reference)
	if m == nil {
		return Identity{}, false
	}
	name, tag, digest := m[1], m[2], m[3]
	key := strings.ToLower(name)
	for _, implied := range []string{"index.docker.io/", "docker.io/", "library/"} {
		key = strings.TrimPrefix(key, implied)
	}
	return Identity{Kind: OCI, Name: name, Key: OCI + ":" + key, Version: cmp.Or(digest, tag), Pinned: digest != "" || releaseTag.MatchString(tag)}, true
}
