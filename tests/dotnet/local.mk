# .NET programs on Gleaner. It takes QUICK=1 and ONLY=dotnet-NAME; tests/real/harness.py has more.
EXTRA_DIST += bench/dotnet tests/dotnet/check_dotnet.py tests/dotnet/features.cs \
    tests/dotnet/project
PHONY_TARGETS += check-dotnet clean-dotnet

if ON_LINUX
check-dotnet: libgc-dotnet.la gcrun
	@python3 -B -u $(srcdir)/tests/dotnet/check_dotnet.py .
else
check-dotnet:
	@echo "libgc-dotnet.so is built only on Linux" >&2; false
endif

clean-local: clean-dotnet
clean-dotnet:
	rm -rf bench/dotnet-inputs
