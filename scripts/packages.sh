# shellcheck shell=sh
# The Debian packages that the project needs, and installing them. Sourced.

BUILD_PACKAGES='gcc make libc6-dev binutils pkgconf libsqlite3-dev libcjson-dev
	libstemmer-dev libxml2-dev libcurl4-openssl-dev
	libmicrohttpd-dev liblapack-dev libblas-dev python3-dev'
YADE_PACKAGES='yade yade-doc'
TEST_PACKAGES='libcmocka-dev python3-pytest python3-pytest-xdist
	python3-mpmath
	bubblewrap environment-modules tmux xvfb libgl1-mesa-dri
	man-db mandoc zsh bash-completion slurmctld slurmd slurm-client munge'
CI_PACKAGES='python3-venv librsvg2-bin clang-format clang-tidy shellcheck'

# Usage: step TITLE COMMAND...
# Prints the title and runs the command. Its output is shown only if it fails,
# and the script then exits with its status. Nobody would see a question from
# the command, so it gets no input. The log is a variable, so that an interrupt
# leaves no file behind.
step() {
	step_title=$1
	shift
	echo "$step_title..."
	step_log=$("$@" </dev/null 2>&1) || {
		step_status=$?
		printf '%s\n\nThis step failed: %s\n' "$step_log" "$step_title" >&2
		exit "$step_status"
	}
}

# As step, for a command that needs root. sudo asks for the password on the
# terminal itself, so its prompt is seen although the output is held back.
root_step() {
	step_title=$1
	shift
	[ "$(id -u)" = 0 ] || set -- sudo "$@"
	step "$step_title" "$@"
}

# Installs those of the packages named in the arguments that are missing.
install_missing() {
	if ! command -v dpkg-query >/dev/null; then
		echo "Not a Debian system; going on without installing:" "$@" >&2
		return
	fi
	missing=
	# shellcheck disable=SC2048 # each argument is a list
	for package in $*; do
		dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null |
			grep -qx installed || missing="$missing $package"
	done
	[ -n "$missing" ] || return 0
	if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
		echo "This needs root, and there is no sudo. As root, run:" >&2
		echo "  apt-get update && apt-get install$missing" >&2
		exit 1
	fi
	root_step "Updating the package lists, to install$missing" apt-get update -q
	# shellcheck disable=SC2086 # a list
	root_step "Installing those Debian packages" \
		env DEBIAN_FRONTEND=noninteractive \
		apt-get install -q -y --no-install-recommends $missing
}

# Debian's YADE is left out for a user who has a build of their own.
install_for_use() {
	if [ -n "${YADE:-}" ] || command -v yadedaily >/dev/null ||
		[ "$(command -v yade || echo /usr/bin/yade)" != /usr/bin/yade ]; then
		install_missing "$BUILD_PACKAGES"
	else
		install_missing "$BUILD_PACKAGES" "$YADE_PACKAGES"
	fi
}

install_for_tests() {
	install_missing "$BUILD_PACKAGES" "$YADE_PACKAGES" "$TEST_PACKAGES"
}

install_for_deb() {
	install_missing "$BUILD_PACKAGES" "$YADE_PACKAGES" build-essential debhelper
}

install_for_ci() {
	command -v npm >/dev/null || CI_PACKAGES="$CI_PACKAGES nodejs npm"
	install_missing "$CI_PACKAGES"
}
