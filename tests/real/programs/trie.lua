-- Builds tries of the words of a file, and walks each from a coroutine.
local function walk(node, prefix)
  if node.count then coroutine.yield(prefix .. "=" .. node.count) end
  for letter, child in pairs(node) do
    if letter ~= "count" then walk(child, prefix .. letter) end
  end
end

local root, lines = {}, 0
for line in io.lines(arg[1]) do
  local node = root
  for letter in line:match("%w+"):gmatch(".") do
    node[letter] = node[letter] or {}
    node = node[letter]
  end
  node.count = (node.count or 0) + 1
  lines = lines + 1
  if lines % 5000 == 0 then
    local entries = {}
    for entry in coroutine.wrap(function() walk(root, "") end) do entries[#entries + 1] = entry end
    table.sort(entries)
    print(table.concat(entries, " "))
    root = {}
  end
end
