VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unreleased)
BUILD   := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
LINTER  := bin/golangci-lint-2.15.0
ACTIONS := bin/actionlint-1.7.12
TARGETS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build demo setup image clients test test-quick lint dist nightly fidelity catalogue chaos diagnosis producers gate clean

build: ## bin/orderbench
	$(BUILD) -o bin/orderbench ./cmd/orderbench

demo: build ## the account story, on real Kafka where Docker runs
	bin/orderbench demo

setup: ## on Debian: install and start Docker and the test tools, and build the broker image
	scripts/setup.sh
	$(MAKE) image clients

image: ## a broker image, from Kafka's published jars
	testcontainers/image/build.sh

clients: bin/clients/java/Producer.class bin/clients/python/installed ## the examples on the real clients

bin/clients/java/Producer.class: $(wildcard examples/java/*)
	mvn --quiet --batch-mode --file examples/java/pom.xml dependency:copy-dependencies -DoutputDirectory="$(CURDIR)/$(@D)"
	javac -cp '$(@D)/*' -d $(@D) examples/java/*.java

bin/clients/python/installed: examples/librdkafka/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

test: ## every test; those on real Kafka wherever Docker runs
	go test -short -parallel 8 ./...
	go test -count=1 -timeout 15m -v ./internal/e2e

test-quick: ## the tests that take seconds
	go test -short $$(go list ./... | grep -v /cmd/)

lint: $(LINTER) $(ACTIONS)
	go vet ./...
	$(LINTER) run ./...
	$(ACTIONS) examples/github-nightly.yml

$(LINTER):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
	mv bin/golangci-lint $@

$(ACTIONS):
	GOBIN="$(CURDIR)/bin" go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
	mv bin/actionlint $@

dist: ## an archive for each platform, in dist
	rm -rf dist
	set -e; for target in $(TARGETS); do \
		name=orderbench-$(VERSION)-$$(echo $$target | tr / -); \
		mkdir -p dist/$$name; \
		GOOS=$${target%/*} GOARCH=$${target#*/} $(BUILD) -o dist/$$name/ ./cmd/orderbench; \
		cp -R README.md docs examples dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done

nightly: build ## the example suite; BASELINE=DIR compares it with an earlier night
	bin/orderbench suite examples/nightly.yaml --timeout 45m --out runs/nightly-$$(date +%Y%m%d-%H%M%S) $(if $(BASELINE),--baseline '$(BASELINE)')

# Each of these repeats a table of docs/evidence.md on real Kafka. ARGS=-h lists its options.
fidelity: clients
catalogue chaos diagnosis fidelity gate producers:
	go run ./internal/bars $@ $(ARGS)

clean:
	rm -rf bin dist
