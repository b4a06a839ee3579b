# Stops a program at each solution, and prints its stack. Only the debugger is preloaded.
unset environment LD_PRELOAD
set debuginfod enabled off
set print address off
set print inferior-events off
break count_solution
run >/dev/null
set $stop = 1
while $stop < 92
  backtrace
  up
  print board
  continue
  set $stop++
end
kill
