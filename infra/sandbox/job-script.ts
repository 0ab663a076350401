// The one shell script that runs a job in every back end. It needs only `sh` and `tar` of the image.

export const STARTED = 'ratchet-started\n';

/** The cgroup's counters, v2 and v1. They start at zero, since a sandbox that broke a limit is never used again. */
const READ_COUNTERS = `
for file in memory.events memory/memory.oom_control pids.events pids/pids.events; do
  [ -r /sys/fs/cgroup/$file ] && while read -r key count; do
    case "$file $key $count" in
      *" 0") ;;
      memory*" oom_kill "*) limit=memory ;;
      pids*" max "*) limit=processes ;;
    esac
  done </sys/fs/cgroup/$file
done`;

const CHECK_DISK = `
[ -n "$limit" ] || case $(df -P "$root" /tmp 2>/dev/null) in *" 100% "*) limit=disk ;; esac`;

/** What ends the job's stray processes and finds a broken limit. `kill -1` is only for a PID namespace. */
const AFTER_JOB = {
  docker: `kill -9 -1 2>/dev/null${READ_COUNTERS}${CHECK_DISK}`,
  bubblewrap: `set -- /proc/[0-9]*; kill -9 -1 2>/dev/null; [ $# -lt "$most_processes" ] || limit=processes${CHECK_DISK}`,
  process: `trap '' TERM; kill -TERM 0`,
};

/**
 * Run in an empty folder, it reads an archive with the job from stdin. It writes the command's output, a line
 * with the job's mark, the exit status and any broken limit, and then the workspace as an archive.
 */
export function jobScript(backend: keyof typeof AFTER_JOB): string {
  return `
root=$PWD limit=
tar -xf - && . ./job && cd work || exit
printf '${STARTED}'
(
  { echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
  export HOME="$root/home" PYTHONDONTWRITEBYTECODE=1
  . "$root/variables"
  export PYTHONPATH="\${PYTHONPATH:+$PYTHONPATH:}$root/python"
  exec "$@"
) <"$root/stdin" &
wait $! 2>/dev/null
status=$?
${AFTER_JOB[backend]}
printf '%s %s %s\\n' "$mark" "$status" "$limit"
[ -n "$limit" ] || { chmod -R u+rX "$root/work"; tar -C "$root/work" -cf - .; } 2>/dev/null
`;
}

function quoted(word: string): string {
  return `'${word.replaceAll('\0', '').replaceAll("'", `'\\''`)}'`;
}

export function jobFile(argv: readonly string[], mark: string, mostProcesses: number): string {
  return `mark=${mark} most_processes=${mostProcesses}\nset -- ${argv.map(quoted).join(' ')}\n`;
}

export function variablesFile(env: Record<string, string>): string {
  return Object.entries(env)
    .map(([name, value]) => `export ${name}=${quoted(value)}\n`)
    .join('');
}
