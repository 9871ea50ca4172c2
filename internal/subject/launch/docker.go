package launch

import (
	"cmp"
	"regexp"

	"github.com/mcpassay/mcpassay/internal/subject"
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
	releaseTag = regexp.MustCompile(`\d+\.\d+\.\d+`)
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
	image := subject.ParseImage(reference)
	if image.Key == "" {
		return Identity{}, false
	}
	return Identity{Kind: OCI, Name: image.Name, Key: image.Key, Version: cmp.Or(image.Digest, image.Tag), Pinned: image.Digest != "" || releaseTag.MatchString(image.Tag)}, true
}
