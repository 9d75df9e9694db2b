# The context is a directory that holds a static orderbench for Linux and an empty tmp, as make
# harness-image leaves it.
FROM scratch
COPY orderbench /orderbench
COPY --chown=65532:65532 tmp /tmp
USER 65532:65532
ENTRYPOINT ["/orderbench"]
