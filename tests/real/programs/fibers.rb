# Tallies words on threads, each reading from a fiber, and passes the results through Marshal.
require 'zlib'

threads = ARGF.readlines.each_slice(10_000).map do |lines|
  Thread.new do
    words = Enumerator.new { |out| lines.each { |line| out << line.split.map(&:reverse) } }
    tally = Hash.new(0)
    loop { words.next.each { |word| tally[word * 5] += 1 } }
    Marshal.dump(tally)
  end
end
threads.each { |thread| puts Zlib.crc32(Marshal.load(thread.value).sort.inspect) }
