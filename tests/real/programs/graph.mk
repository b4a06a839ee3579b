# Ten thousand generated rules, and a hundred recipes that start a program.
digits := 0 1 2 3 4 5 6 7 8 9
hundred := $(foreach a,$(digits),$(addprefix $a,$(digits)))

define group
group-$1: $(addprefix leaf-$1-,$(hundred))
	@echo $$@ $$(sort $$(subst leaf-,,$$^))
$(addprefix leaf-$1-,$(hundred)): ;
endef

all: $(addprefix group-,$(hundred))
$(foreach number,$(hundred),$(eval $(call group,$(number))))
