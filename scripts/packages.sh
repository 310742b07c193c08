# shellcheck shell=sh
# The Debian packages that the project needs, and installing them. Sourced.

BUILD_PACKAGES='gcc make libc6-dev binutils pkgconf libsqlite3-dev libcjson-dev
	libstemmer-dev libxml2-dev libcurl4-openssl-dev
	libmicrohttpd-dev python3-dev'
YADE_PACKAGES='yade yade-doc'
TEST_PACKAGES='libcmocka-dev python3-pytest python3-pytest-xdist
	tmux xvfb libgl1-mesa-dri
	man-db mandoc zsh bash-completion slurmctld slurmd slurm-client munge'
CI_PACKAGES='python3-venv librsvg2-bin clang-format clang-tidy shellcheck'

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo "$@"
	else
		echo "This needs root, and there is no sudo. As root, run:" >&2
		echo "  apt-get update && apt-get install$missing" >&2
		exit 1
	fi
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
	echo "Installing Debian packages:$missing"
	as_root apt-get update -qq
	# shellcheck disable=SC2086 # a list
	as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq -y --no-install-recommends $missing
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
