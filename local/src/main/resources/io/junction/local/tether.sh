# Becomes the command in "$@", and leaves a watcher that kills it when standard input closes.
# Only the parent holds the other end of that pipe, and the kernel closes it however the parent dies.
# The parent writes a line with the ids of processes it has paused, which cannot exit by themselves.
exec 3<&0 </dev/null
trap '' INT
(
  trap '' HUP TERM
  # Forked twice, so that it is no descendant of the command and is not paused along with it.
  {
    paused=
    while read -r line <&3; do paused=$line; done
    kill -KILL $$ $paused
  } >/dev/null 2>&1 &
)
exec "$@" 3<&-
