# Real programs on Gleaner. Both checks take QUICK=1 and ONLY=name; harness.py describes them.
EXTRA_DIST += \
    tests/real/check_clients.py \
    tests/real/check_programs.py \
    tests/real/clients \
    tests/real/debian-source.sh \
    tests/real/harness.py \
    tests/real/inputs.mk \
    tests/real/programs
PHONY_TARGETS += check-clients check-programs clean-real

check-clients check-programs: all
	@python3 -B -u $(srcdir)/tests/real/$(subst -,_,$@).py .

clean-local: clean-real
# Nix leaves its store read-only.
clean-real:
	test ! -d tests/real/work || chmod -R u+w tests/real/work
	rm -rf tests/real/work
