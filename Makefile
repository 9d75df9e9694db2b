VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unreleased)
BUILD   := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
LINTER  := bin/golangci-lint-2.15.0
ACTIONS := bin/actionlint-1.7.12
TARGETS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build demo setup image clients kubernetes harness-image test test-long test-quick lint dist nightly fidelity catalogue chaos diagnosis producers gate bench soak clean

build: ## bin/orderbench
	$(BUILD) -o bin/orderbench ./cmd/orderbench

demo: build ## the account story, on real Kafka where Docker runs
	bin/orderbench demo

setup: ## on Debian: install and start Docker and the test tools, and build the broker image
	scripts/setup.sh
	$(MAKE) image clients kubernetes

image: ## a broker image, from Kafka's published jars
	testcontainers/image/build.sh

harness-image: ## orderbench itself as localhost/orderbench, for Kubernetes and CI jobs
	GOOS=linux $(BUILD) -o bin/image/orderbench ./cmd/orderbench
	mkdir -p bin/image/tmp
	docker build --quiet --tag localhost/orderbench --file examples/kubernetes/Dockerfile bin/image

kubernetes: bin/kubernetes/bin/kube-apiserver ## a control plane for make test-long

bin/kubernetes/bin/kube-apiserver:
	if command -v micromamba; then \
		micromamba create --yes --quiet --prefix "$(CURDIR)/bin/kubernetes" --channel conda-forge kubernetes-server=1.34 kubernetes-client=1.34 etcd; \
	else echo "the Kubernetes test needs micromamba, which is not installed"; fi

clients: bin/clients/java/Producer.class bin/clients/python/installed ## the examples on the real clients

bin/clients/java/Producer.class: $(wildcard examples/java/*)
	mvn --quiet --batch-mode --file examples/java/pom.xml dependency:copy-dependencies -DoutputDirectory="$(CURDIR)/$(@D)"
	javac -cp '$(@D)/*' -d $(@D) examples/java/*.java

bin/clients/python/installed: examples/librdkafka/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

test: ## the tests, on real Kafka too wherever Docker runs
	go test -short -parallel 8 ./...
	go test -count=1 -timeout 15m -v -skip '^TestLong' ./internal/e2e

test-long: ## real consumers, kept clusters, CI containers, Kubernetes and broken machines
	go test -count=1 -timeout 20m -v -run '^TestLong' ./internal/e2e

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
bench soak: build
bench catalogue chaos diagnosis fidelity gate producers soak:
	go run ./internal/bars $@ $(ARGS)

clean:
	rm -rf bin dist
