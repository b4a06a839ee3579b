# Builds an inverted index of a text, in hashes of arrays, and prints how often each word occurs.
use strict;
use warnings;

my %index;
while (my $line = <>) {
    push @{ $index{$_} }, { line => $., text => ucfirst } for (split ' ', $line)[0 .. 2];
}
print "$_ ", scalar @{ $index{$_} }, "\n" for sort keys %index;
