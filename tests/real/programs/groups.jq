group_by(.group)[]
| { group: .[0].group,
    ids: (map(.id) | add),
    initials: (map(.name | split(" ") | map(.[0:1]) | join("")) | unique),
    tags: ([.[].tags[] | select(test("^[a-c]")) | ascii_upcase] | sort) }
