# The HTML report's script and style, bundled into one page that the program carries.

WEB_TEMPLATE := $(BUILD)/web/report.html

$(WEB_TEMPLATE): $(wildcard $(addprefix report/web/,*.sh *.html *.css *.js))
	@mkdir -p $(@D)
	bash report/web/bundle.sh >$@

$(BUILD)/obj/report/render/html_template.o: PART_CFLAGS += '-DTEMPLATE="$(WEB_TEMPLATE)"'
$(BUILD)/obj/report/render/html_template.o: $(WEB_TEMPLATE)

# tests/cli/html.bats makes long and wide traces with these.
test-tools: $(BENCH)/synthesize $(BENCH)/stream
