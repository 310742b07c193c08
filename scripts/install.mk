# The generated manual pages, installing, and the packages.

.PHONY: install uninstall dist deb

ROOT = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
MANUALS = $(wildcard man/*.[1-8])
manual_path = share/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1))
API_PAGES = $(BUILD)/share/man/man3
BASH_COMPLETIONS = $(addprefix share/bash-completion/completions/,\
	$(notdir $(PROGRAMS)))
ZSH_COMPLETION = share/zsh/site-functions/_yade-mcp

# Under ~/.local, $(DATA) is also where the user's own index and simulations
# are. So an index there is ours only while it has the checksum that we noted.
DATA = $(ROOT)/share/yade-mcp
has_own_index = test -z '$(DESTDIR)' && test -f '$(DATA)/api.db' && \
	! cksum <'$(DATA)/api.db' | cmp -s - '$(DATA)/installed.sum'
keep_own_index = echo 'Keeping your own index, $(DATA)/api.db'

# Brings apropos up to date, which a staged tree leaves to its package.
refresh_whatis = $(if $(DESTDIR),:,PATH="$$PATH:/usr/sbin"; \
	mandb -q '$(ROOT)/share/man' 2>/dev/null || \
	makewhatis '$(ROOT)/share/man' 2>/dev/null || :)

all: $(BUILD)/obj/pages.stamp

$(BUILD)/obj/pages.stamp: $(BUILD)/bin/yade-api-search $(INDEX)
	rm -rf $(API_PAGES)
	test ! -f $(INDEX) || $< --db $(INDEX) --man-pages $(API_PAGES)
	@touch $@

$(BUILD)/obj/yadeapi.pc: scripts/yadeapi.pc.in common/version.h
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

install: all $(BUILD)/obj/yadeapi.pc
	install -d '$(ROOT)/bin' '$(DATA)'
	install -m 755 $(PROGRAMS) '$(ROOT)/bin'
	install -D -m 644 $(LIBRARY) '$(ROOT)/lib/libyadeapi.a'
	install -D -m 644 searchd/yadeapi.h '$(ROOT)/include/yadeapi.h'
	install -D -m 644 $(BUILD)/obj/yadeapi.pc '$(ROOT)/lib/pkgconfig/yadeapi.pc'
	$(foreach page,$(MANUALS),\
		install -D -m 644 $(page) '$(ROOT)/$(call manual_path,$(page))' &&) :
	for file in $(BASH_COMPLETIONS); do \
		install -D -m 644 scripts/completion/yade-mcp.bash \
			'$(ROOT)/'$$file || exit; \
	done
	install -D -m 644 scripts/completion/yade-mcp.zsh '$(ROOT)/$(ZSH_COMPLETION)'
	rm -rf '$(DATA)/corpus'
	for file in $(CORPUS); do \
		install -D -m 644 $$file '$(DATA)/'$$file || exit; \
	done
	if $(has_own_index); then $(keep_own_index); elif test -f $(INDEX); then \
		install -m 644 $(INDEX) '$(DATA)' \
		$(if $(DESTDIR),,&& cksum <$(INDEX) >'$(DATA)/installed.sum'); fi
	test ! -d $(API_PAGES) || { rm -f '$(ROOT)/share/man/man3/'*.3yade && \
		install -m 644 $(API_PAGES)/*.3yade '$(ROOT)/share/man/man3'; }
	$(refresh_whatis)

# The database of apropos goes too if ours were the only pages.
uninstall:
	rm -f $(foreach file,$(addprefix bin/,$(notdir $(PROGRAMS))) \
		lib/libyadeapi.a lib/pkgconfig/yadeapi.pc include/yadeapi.h \
		$(BASH_COMPLETIONS) $(ZSH_COMPLETION) \
		$(foreach page,$(MANUALS),$(call manual_path,$(page))),\
		'$(ROOT)/$(file)')
	rm -f '$(ROOT)/share/man/man3/'*.3yade
	if $(has_own_index); then $(keep_own_index); else rm -f '$(DATA)/api.db'; fi
	rm -rf '$(DATA)/corpus' '$(DATA)/installed.sum'
	rmdir '$(DATA)' 2>/dev/null || :
	$(refresh_whatis)
	ls '$(ROOT)/share/man/'man*/* >/dev/null 2>&1 || \
		rm -f $(foreach file,index.db mandoc.db CACHEDIR.TAG,\
		'$(ROOT)/share/man/$(file)')

DIST = yade-mcp-$(VERSION)-$(shell uname -m)
DIST_ROOT = $(BUILD)/dist/$(DIST)
DIST_DOCS = $(DIST_ROOT)/share/doc/yade-mcp
# The text of the GPL, which has to go with YADE's.
GPL ?= /usr/share/common-licenses/GPL-2
LAPACK_LICENCE ?= /usr/share/doc/liblapack-dev/copyright

$(BUILD)/obj/portable: scripts/portable.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(WARNINGS) -O2 -static -s -o $@ $<

library = $(shell $(PKG_CONFIG) --variable=libdir $(1))/$(call soname,$(1))

dist: all $(BUILD)/obj/portable
	@test -f $(INDEX) || { echo "There is no index to pack." \
		"Install YADE, or run: make dist YADE=LAUNCHER" >&2; exit 1; }
	@test -f '$(GPL)' || { echo "There is no $(GPL)." \
		"Name a copy of the GPL, version 2: make dist GPL=FILE" >&2; exit 1; }
	rm -rf $(BUILD)/dist
	$(MAKE) install DESTDIR=$(DIST_ROOT) PREFIX=
	strip $(addprefix $(DIST_ROOT)/bin/,$(notdir $(PROGRAMS)))
	strip --strip-debug $(DIST_ROOT)/lib/libyadeapi.a
	scripts/portable $(DIST_ROOT) $(BUILD)/obj/portable \
		$(call library,libcurl) $(call library,libmicrohttpd)
	install -D -m 644 '$(GPL)' $(DIST_DOCS)/GPL-2
	install -m 644 '$(LAPACK_LICENCE)' $(DIST_DOCS)/copyright.lapack
	cp -R README.md CHANGELOG.md docs LICENSE debian/copyright $(DIST_DOCS)
	tar -czf $(BUILD)/$(DIST).tar.gz -C $(BUILD)/dist --sort=name \
		--owner=0 --group=0 --numeric-owner --mode=go=u-w $(DIST)
	rm -rf $(BUILD)/dist
	@echo "Built $(BUILD)/$(DIST).tar.gz"

deb:
	scripts/deb $(BUILD)
