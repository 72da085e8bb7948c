# The viewer's page: its linters, and its tests in Chromium. Included by tests/tests.mk.

.PHONY: view-tools lint-page format-page test-view

PAGE = src/tools/view/page
PAGE_LINTERS = eslint@8.57.1 typescript@5.9.3 prettier@3.3.3 html-validate@8.9.1 \
	stylelint@16.8.0 stylelint-config-recommended@14.0.1
# npm removes what it was not asked for, so these cannot share a folder with other packages.
PAGE_NODE = out/build/node-page
PAGE_BIN = $(PAGE_NODE)/node_modules/.bin
PRETTIER = $(PAGE_BIN)/prettier --print-width 100 --log-level warn $(PAGE)/*.js $(PAGE)/*.css

view-tools: | $(DEPS_GOALS)
	@sh src/packaging/deps.sh view

$(PAGE_NODE)/installed: tests/view/view.mk | view-tools
	npm install --prefix $(@D) --no-save --no-audit --no-fund --ignore-scripts $(PAGE_LINTERS)
	@touch $@

lint-page: $(PAGE_NODE)/installed
	$(PAGE_BIN)/eslint --no-eslintrc --config tests/view/eslint.json $(PAGE)
	$(PAGE_BIN)/tsc --project tests/view
	$(PAGE_BIN)/html-validate --config tests/view/html-validate.json $(PAGE)/*.html
	$(PAGE_BIN)/stylelint --config tests/view/stylelint.json \
		--config-basedir "$(abspath $(PAGE_NODE))" $(PAGE)/*.css
	@$(PRETTIER) --check || { echo "Run: make format-page" >&2; exit 1; }

format-page: $(PAGE_NODE)/installed
	@$(PRETTIER) --write

test-view: $(PROGRAM) | view-tools
	@$(PYTEST) tests/view
