# Pipelines of fibers, each with data that only its own stack holds while it sleeps. Built with
# -Dpreview_mt, they switch on several threads while collections start.
PIPELINES = 20
STAGES    = 10

def stage(input : Channel(String), output : Channel(String), number : Int32)
  held = Array.new(50) { |i| (number * 50 + i).to_s }
  while message = input.receive?
    value = message.split(',').sum(&.to_i64) % 1_000_003
    output.send(Array.new(8) { |i| "#{value * i}#{held[(value + i) % 50]}" }.join(','))
  end
  output.close
end

def connect(input : Channel(String), number : Int32) : Channel(String)
  output = Channel(String).new
  spawn stage(input, output, number)
  output
end

def pipeline(number : Int32, result : Channel(Int64))
  source = Channel(String).new
  sink = (0...STAGES).reduce(source) { |input, i| connect(input, number * STAGES + i) }
  spawn do
    150.times { |i| source.send(i.to_s) }
    source.close
  end
  sum = 0_i64
  while message = sink.receive?
    sum = (sum * 31 + message.bytes.sum(0_i64)) % 1_000_000_007
  end
  result.send(sum)
end

results = Array.new(PIPELINES) { Channel(Int64).new }
results.each_with_index { |result, number| spawn pipeline(number, result) }
results.each { |result| puts result.receive }
