# shellcheck shell=sh
# Finds Java 25 or later.

die() {
  printf 'kqf: %s\n' "$*" >&2
  exit 1
}

# select_java TOOL DIR...: sets java_home to the first DIR that is Java 25 or later and has bin/TOOL.
select_java() {
  tool=$1
  shift
  for java_home; do
    [ -x "$java_home/bin/$tool" ] && [ -r "$java_home/release" ] || continue
    while IFS='=' read -r field value; do
      [ "$field" = JAVA_VERSION ] || continue
      value=${value#\"}
      [ "${value%%[!0-9]*}" -ge 25 ] && return
      break
    done <"$java_home/release"
  done
  return 1
}

# Prints the home of the java on the PATH, by resolving symbolic links.
resolve_java_link() {
  java=$(readlink -f "$(command -v java)") && echo "${java%/bin/java}"
}

# Prints the same by running it, which is slow but works with the shims of version managers.
query_java_home() {
  java -XshowSettings:properties -version 2>&1 </dev/null | sed -n 's/^ *java\.home = //p'
}

# find_java TOOL: sets java_home, or exits with installation instructions. Candidates that need no subprocess come first.
find_java() {
  select_java "$1" "${JAVA_HOME:-/nonexistent}" "${CONDA_PREFIX:-/nonexistent}/lib/jvm" /usr/lib/jvm/* /usr/java/* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* ||
    select_java "$1" "$(resolve_java_link)" ||
    select_java "$1" "$(query_java_home)" ||
    die "found no '$1' of Java 25 or later. Install JDK 25 (https://adoptium.net, 'apt install openjdk-25-jdk' or
'conda install -c conda-forge openjdk=25'), or set JAVA_HOME to one that you have."
}
