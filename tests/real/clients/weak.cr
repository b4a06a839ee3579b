# Weak references and finalizers. One object in ten is kept. All of those must stay, and most of
# the others must go: a conservative collector may hold on to a few.
require "weak_ref"

TOTAL = 20_000

class Resource
  class_getter finalized = 0, wrongly_finalized = 0
  getter number : Int32
  @name : String

  def initialize(@number)
    @name = number.to_s
    @itself = self # A reference to itself must not hold up the finalizer.
  end

  def kept?
    number % 10 == 0
  end

  def intact?
    @name.to_i == number
  end

  def finalize
    @@finalized += 1
    @@wrongly_finalized += 1 if kept? || !intact?
  end
end

def expect(claim, holds)
  abort "not so: #{claim}" unless holds
  puts claim
end

kept = [] of Resource
references = Array.new(TOTAL) do |number|
  resource = Resource.new(number)
  kept << resource if resource.kept?
  WeakRef.new(resource) # This link dies with its holder, and is never unregistered.
  WeakRef.new(resource)
end

5.times do
  100_000.times { |i| Array.new(i % 8, "garbage") }
  GC.collect
end

expect "dead targets went", references.count(&.value) < TOTAL // 4
expect "most objects were finalized", TOTAL - Resource.finalized < TOTAL // 4
expect "none was damaged or in use", Resource.wrongly_finalized == 0
expect "live targets stayed", kept.all? { |it| it.intact? && references[it.number].value == it }
