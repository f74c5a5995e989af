# shellcheck shell=sh
# Sourced by each shell test, whose first argument is the program. The test then runs in an empty
# folder of its own.
set -eu

lockgap=$(realpath "$1")
tests=$(realpath "$(dirname "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
: >out
: >err

fail() {
	echo "FAILED: $*"
	echo "--- standard output"
	cat out
	echo "--- standard error"
	cat err
	exit 1
}

# expect STATUSES ARGUMENTS...: runs lockgap into the files out and err. STATUSES is like 2 or "0 3".
expect() {
	allowed=$1
	shift
	echo "lockgap $*"
	status=0
	"$lockgap" "$@" >out 2>err || status=$?
	case " $allowed " in
	*" $status "*) ;;
	*) fail "exit status $status instead of $allowed" ;;
	esac
}

contains() {
	grep -qF -e "$2" "$1" || fail "$1 lacks '$2'"
}

# refuses MESSAGE ARGUMENTS...
refuses() {
	message=$1
	shift
	expect 2 "$@"
	contains err "$message"
	[ ! -s out ] || fail "an error printed a report"
}

report_has() {
	jq -e "$1" out >/dev/null || fail "the report is not such that $1"
}

# The path of one of the modules in modules/.
module() {
	echo "$tests/modules/$1"
}
