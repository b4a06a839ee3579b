# Counts pairs of neighbouring words in nested hashes, and leaks a reference cycle for each line.
use strict;
use warnings;

my %followers;
while (my $line = <>) {
    # Trimming the front makes Perl keep an offset pointer into the string's buffer.
    $line =~ s/^\w+ //;
    my @words = split ' ', $line;
    my $cycle = { words => \@words };
    $cycle->{self} = $cycle;
    $followers{ substr $words[$_ - 1], 0, 2 }{ $words[$_] }++ for 1 .. $#words;
}
for my $start (sort keys %followers) {
    my $counts = $followers{$start};
    my @ranked = sort { $counts->{$b} <=> $counts->{$a} or $a cmp $b } keys %$counts;
    print "$start: ", join(' ', grep { defined } @ranked[0 .. 4]), "\n";
}
