# make install and make uninstall.

.PHONY: install uninstall

ROOT = $(DESTDIR)$(PREFIX)
MANUALS = $(wildcard man/*.[1-8])
manual_path = share/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1))

install: all
	install -d '$(ROOT)/bin' '$(ROOT)/share/yade-mcp'
	install -m 755 $(PROGRAMS) '$(ROOT)/bin'
	install -D -m 644 $(LIBRARY) '$(ROOT)/lib/libyadeapi.a'
	install -D -m 644 searchd/yadeapi.h '$(ROOT)/include/yadeapi.h'
	$(foreach page,$(MANUALS),\
		install -D -m 644 $(page) '$(ROOT)/$(call manual_path,$(page))' &&) :
	rm -rf '$(ROOT)/share/yade-mcp/corpus'
	for file in $(CORPUS); do \
		install -D -m 644 $$file '$(ROOT)/share/yade-mcp/'$$file || exit; \
	done
	test ! -f $(INDEX) || install -m 644 $(INDEX) '$(ROOT)/share/yade-mcp'

uninstall:
	rm -f $(foreach file,$(addprefix bin/,$(notdir $(PROGRAMS))) \
		lib/libyadeapi.a include/yadeapi.h \
		$(foreach page,$(MANUALS),$(call manual_path,$(page))),\
		'$(ROOT)/$(file)')
	rm -rf '$(ROOT)/share/yade-mcp'
