# The generated manual pages, make install and make uninstall.

.PHONY: install uninstall

ROOT = $(DESTDIR)$(PREFIX)
MANUALS = $(wildcard man/*.[1-8])
manual_path = share/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1))
API_PAGES = $(BUILD)/share/man/man3
BASH_COMPLETIONS = $(addprefix share/bash-completion/completions/,\
	$(filter yade-%,$(notdir $(PROGRAMS))))
ZSH_COMPLETION = share/zsh/site-functions/_yade-mcp

# Brings apropos up to date, which a staged tree leaves to its package.
refresh_whatis = $(if $(DESTDIR),:,PATH="$$PATH:/usr/sbin"; \
	mandb -q '$(ROOT)/share/man' 2>/dev/null || \
	makewhatis '$(ROOT)/share/man' 2>/dev/null || :)

all: $(BUILD)/obj/pages.stamp

$(BUILD)/obj/pages.stamp: $(BUILD)/bin/yade-api-search $(INDEX)
	rm -rf $(API_PAGES)
	test ! -f $(INDEX) || $< --db $(INDEX) --man-pages $(API_PAGES)
	@touch $@

install: all
	install -d '$(ROOT)/bin' '$(ROOT)/share/yade-mcp'
	install -m 755 $(PROGRAMS) '$(ROOT)/bin'
	install -D -m 644 $(LIBRARY) '$(ROOT)/lib/libyadeapi.a'
	install -D -m 644 searchd/yadeapi.h '$(ROOT)/include/yadeapi.h'
	$(foreach page,$(MANUALS),\
		install -D -m 644 $(page) '$(ROOT)/$(call manual_path,$(page))' &&) :
	for file in $(BASH_COMPLETIONS); do \
		install -D -m 644 scripts/completion/yade-mcp.bash \
			'$(ROOT)/'$$file || exit; \
	done
	install -D -m 644 scripts/completion/yade-mcp.zsh '$(ROOT)/$(ZSH_COMPLETION)'
	rm -rf '$(ROOT)/share/yade-mcp/corpus'
	for file in $(CORPUS); do \
		install -D -m 644 $$file '$(ROOT)/share/yade-mcp/'$$file || exit; \
	done
	test ! -f $(INDEX) || install -m 644 $(INDEX) '$(ROOT)/share/yade-mcp'
	test ! -d $(API_PAGES) || { rm -f '$(ROOT)/share/man/man3/'*.3yade && \
		install -m 644 $(API_PAGES)/*.3yade '$(ROOT)/share/man/man3'; }
	$(refresh_whatis)

# The database of apropos goes too if ours were the only pages.
uninstall:
	rm -f $(foreach file,$(addprefix bin/,$(notdir $(PROGRAMS))) \
		lib/libyadeapi.a include/yadeapi.h \
		$(BASH_COMPLETIONS) $(ZSH_COMPLETION) \
		$(foreach page,$(MANUALS),$(call manual_path,$(page))),\
		'$(ROOT)/$(file)')
	rm -f '$(ROOT)/share/man/man3/'*.3yade
	rm -rf '$(ROOT)/share/yade-mcp'
	$(refresh_whatis)
	ls '$(ROOT)/share/man/'man*/* >/dev/null 2>&1 || \
		rm -f $(foreach file,index.db mandoc.db CACHEDIR.TAG,\
		'$(ROOT)/share/man/$(file)')
