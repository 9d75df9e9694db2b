# orderbench config examples/config/application.yml --profile prod
spring:
  application.name: payments
  kafka:
    bootstrap-servers: ${KAFKA_BROKERS:localhost:9092}
    producer:
      acks: all
      batch-size: 32KB
      properties:
        linger.ms: 10
    consumer:
      group-id: ${spring.application.name}
      max-poll-records: 100
      fetch-max-wait: 250ms
    listener:
      concurrency: 3
      ack-mode: record
---
spring:
  config.activate.on-profile: prod
  kafka:
    security.protocol: SASL_SSL
    properties:
      sasl.mechanism: SCRAM-SHA-512
      sasl.jaas.config: >-
        org.apache.kafka.common.security.scram.ScramLoginModule required
        username="payments" password="${KAFKA_PASSWORD}";
    producer:
      acks: 1
      enable-idempotence: true
