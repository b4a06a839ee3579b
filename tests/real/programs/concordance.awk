# Lists the lines on which each word stands.
{
    for (i = 1; i <= NF; i++)
        places[$i] = places[$i] " " NR
}

END {
    count = asorti(places, words)
    for (i = 1; i <= count; i++)
        print toupper(words[i]) places[words[i]]
}
