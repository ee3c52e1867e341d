# Build it in the unpacked archive: docker build -f deploy/Dockerfile -t junction .
FROM eclipse-temurin:17-jre

RUN useradd --uid 10001 --create-home junction && install -d -o junction /warehouse
COPY lib /opt/junction/lib
COPY deploy/spark-class /opt/junction/deploy/spark-class
COPY junction /opt/junction/junction

USER 10001
WORKDIR /home/junction
# The container's network is its boundary: publish only the ports that you mean to.
ENV JUNCTION_HOST=0.0.0.0
EXPOSE 8080 8181 10000
ENTRYPOINT ["/opt/junction/junction"]
CMD ["worker"]
