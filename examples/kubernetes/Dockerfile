# The context is a directory that holds a static orderbench for Linux; make harness-image does both steps.
FROM scratch
COPY orderbench /orderbench
USER 65532:65532
ENTRYPOINT ["/orderbench"]
