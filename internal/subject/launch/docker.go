package launch

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

// laterDockerOptions made a command local in the first release.
const laterDockerOptions = `--annotation --cgroupns --cgroup-parent
	--cpu-shares --cpuset-cpus --cpu-quota --cpu-period --dns-search --dns-option --domainname --health-cmd
	--health-interval --health-retries --health-timeout --health-start-period --ip --ip6 --isolation --label-file
	--mac-address --memory-reservation --oom-score-adj --storage-opt --uts --volume-driver --pod --arch --os`

var (
	dockerOptions = newOptions(
		`-i --interactive -t --tty -d --detach --rm --init --privileged --read-only -P --publish-all -q --quiet
		--sig-proxy --oom-kill-disable --replace -D --debug`,
		`-e --env --env-file -v --volume --volumes-from --mount --tmpfs --name --network --net --network-alias -p --publish
		--expose -w --workdir -u --user --userns --group-add --entrypoint --platform --pull --add-host --dns -h --hostname
		-l --label --cap-add --cap-drop --security-opt --device --gpus -m --memory --memory-swap --cpus --pids-limit
		--shm-size --ulimit --ipc --pid --restart --runtime --log-driver --log-opt --log-level -a --attach --secret
		--stop-signal --stop-timeout --cidfile --sysctl --link -c --context -H --host --config `+laterDockerOptions)
	releaseTag = regexp.MustCompile(`\d+\.\d+\.\d+`)
)

func (u *unwrapper) docker(args []string) (Identity, bool) {
	switch _, rest := dockerOptions.parse(args); {
	case len(rest) > 2 && slices.Equal(rest[:3], []string{"mcp", "gateway", "run"}):
		return u.gateway(rest[3:])
	case len(rest) > 0 && (rest[0] == "container" || rest[0] == "image"):
		args = rest[1:]
	}
	options, rest := dockerOptions.after(args, "run")
	if options == nil && u.typed {
		options, rest = dockerOptions.after(args, "pull", "create")
	}
	u.wasLocal = u.wasLocal || len(options.all(strings.Fields(laterDockerOptions)...)) > 0
	u.privileged = u.privileged || givesHost(options)
	if len(rest) == 0 {
		return Identity{}, false
	}
	id, ok := Image(u.expand(rest[0]))
	id.ExtraCode = len(options["--entrypoint"]) > 0
	return id, ok
}

// hostOptions match the values with which an option gives a container the host.
var hostOptions = map[string]*regexp.Regexp{
	"--privileged": regexp.MustCompile(`(?i)^(|1|t|true)$`),
	"--cap-add":    regexp.MustCompile(`(?i)(^|,)(CAP_)?(ALL|SYS_ADMIN|SYS_MODULE)(,|$)`),
	"--pid":        regexp.MustCompile(`^host$`),
	"-v":           hostVolume,
	"--volume":     hostVolume,
	"--mount":      regexp.MustCompile(`(^|,)(source|src)=` + hostPath + `(,|$)`),
}

// hostPath matches the root folder, a whole drive, or the socket of the container engine.
const hostPath = `(/[/.]*|[A-Za-z]:[\\/]|[^:,]*(docker|podman|containerd)\.sock|[^:,]*pipe[\\/]docker_engine)`

var hostVolume = regexp.MustCompile(`^` + hostPath + `:`)

func givesHost(options given) bool {
	for name, value := range hostOptions {
		if slices.ContainsFunc(options[name], value.MatchString) {
			return true
		}
	}
	return false
}

var gatewayOptions = newOptions("", "--server --servers --oci-ref --catalog --additional-catalog")

// gateway traces Docker's MCP gateway, which shows its servers only when it is given them. Docker's own
// catalogue publishes the server NAME as the image mcp/NAME.
func (u *unwrapper) gateway(args []string) (Identity, bool) {
	options, _ := gatewayOptions.anywhere(append([]string{"run"}, args...), "=")
	servers := strings.Split(strings.Join(options.all("--servers", "--server"), ","), ",")
	u.wasLocal, u.extraCode = true, u.extraCode || len(servers) > 1 || options["--oci-ref"] != nil
	if image, ok := strings.CutPrefix(servers[0], "docker://"); ok || strings.Contains(image, "/") {
		return Image(image)
	}
	if servers[0] == "" || len(options.all("--catalog", "--additional-catalog")) > 0 {
		return Identity{}, false
	}
	return Image("mcp/" + servers[0])
}

// Image returns the identity of a container image. A digest or a full version number pins it.
func Image(reference string) (Identity, bool) {
	image := ecosystem.ParseImage(reference)
	if image.Key == "" {
		return Identity{}, false
	}
	return Identity{Kind: OCI, Name: image.Name, Key: image.Key, Version: cmp.Or(image.Digest, image.Tag), Pinned: image.Digest != "" || releaseTag.MatchString(image.Tag)}, true
}
