# Groups the first lines of a text by how they start.
[limit(15000; inputs) | split(" ") | { start: .[0][0:2], words: . }]
| group_by(.start)[]
| { start: .[0].start,
    initials: (map(.words | map(.[0:1]) | join("")) | unique),
    early: ([.[].words[] | select(test("^[a-c]")) | ascii_upcase] | sort) }
