FROM python:3.11-slim

COPY . /src
# The lock's pins, without its editable install of the checkout.
RUN grep == /src/requirements.txt > /src/pins.txt && pip install --no-cache-dir -r /src/pins.txt /src \
    && rm -r /src && useradd --create-home lens
USER lens
WORKDIR /home/lens
ENV NUMBA_CACHE_DIR=/home/lens/.cache/numba

EXPOSE 8501
CMD ["utility-lens", "--address", "0.0.0.0", "--port", "8501", "--headless"]
