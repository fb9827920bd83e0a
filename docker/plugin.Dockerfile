FROM slidescout:gpu
COPY . /plugin
RUN pip install /plugin
