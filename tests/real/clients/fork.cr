# Children that collect the heap they inherited, with a sleeping fiber in it.
def sum_after_collection(request, reply)
  200_000.times { |i| Array.new(i % 8, i.to_s) }
  GC.collect
  request.send(nil)
  reply.receive
end

request = Channel(Nil).new
reply = Channel(Int64).new
spawn do
  names = Array.new(50_000, &.to_s)
  loop do
    request.receive
    reply.send(names.sum(&.to_i64))
  end
end

expected = sum_after_collection(request, reply)
3.times do
  child = Process.fork { exit 1 unless sum_after_collection(request, reply) == expected }
  puts "parent: #{sum_after_collection(request, reply)}"
  abort "the child lost data" unless child.wait.success?
end
puts `echo and a program was started`
